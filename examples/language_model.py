"""A language model plays the cave, through any OpenAI-compatible endpoint: pip install openai

OPENAI_BASE_URL=http://localhost:8000/v1 OPENAI_API_KEY=none python language_model.py MODEL
"""

import argparse
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean

import gymnasium as gym
from openai import OpenAI

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model")
parser.add_argument("--episodes", type=int, default=20)
parser.add_argument("--at-once", type=int, default=4, help="episodes played at the same time")
parser.add_argument("--turns", type=int, default=100, help="the most in an episode")
parser.add_argument("--max-tokens", type=int, default=512, help="the most in a reply")
parser.add_argument("--out", type=Path, default=Path("transcripts"), help="a new folder")
args = parser.parse_args()
client = OpenAI()


def play(seed):
    env = gym.make("botyard:botyard/WumpusText-v0", max_episode_steps=args.turns)
    text, info = env.reset(seed=seed)
    messages, is_over = [{"role": "user", "content": text}], False
    try:
        while not is_over:
            completion = client.chat.completions.create(
                model=args.model, messages=messages, max_tokens=args.max_tokens, temperature=0
            )
            reply = completion.choices[0].message.content or ""
            text, _, terminated, truncated, info = env.step(reply)
            messages += [{"role": "assistant", "content": reply}, {"role": "user", "content": text}]
            is_over = terminated or truncated
    finally:  # what has been said is kept, also if the endpoint fails
        transcript = {"seed": seed, "is_over": is_over, "info": info, "messages": messages}
        (args.out / f"seed-{seed}.json").write_text(json.dumps(transcript, indent=1))
    return info


args.out.mkdir(parents=True)
with ThreadPoolExecutor(args.at_once) as pool:
    infos = list(pool.map(play, range(args.episodes)))
for name in infos[0]:
    if name != "level":
        print(f"{name} {mean(info[name] for info in infos):.2f}")
