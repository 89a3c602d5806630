"""The calls that need a card, made on a driver of our own; and the stand-in's graphs."""

import contextlib
import ctypes
import sys
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest
import torch
from stand_in import CaptureError, StandIn

import botyard
from botyard import BotyardError
from botyard.envs.core.engine.gpu import card
from botyard.make import find_device

H100 = SimpleNamespace(name="H100", major=9, minor=0, multi_processor_count=132, total_memory=80)
POINTER, NUMBER, STREAM = ctypes.c_void_p, ctypes.c_uint, 2**40 + 8
OUT = ctypes.POINTER(POINTER)


class Driver:
    """Its functions are C functions with the signatures of cuda.h, as a library's are."""

    def __init__(self):
        self.calls, self.code, self._kept, self._streams = [], 0, [], 0
        self._add("cuModuleLoadData", self._load, OUT, ctypes.c_char_p)
        self._add("cuModuleGetFunction", self._find, OUT, POINTER, ctypes.c_char_p)
        self._add("cuLaunchKernel", self._launch, POINTER, *[NUMBER] * 7, POINTER, OUT, OUT)
        self._add("cuStreamCreate", self._new_stream, OUT, NUMBER)
        self._add("cuGetErrorString", self._explain, ctypes.c_int, ctypes.POINTER(ctypes.c_char_p))

    def _add(self, name, function, *kinds):
        self._kept.append(ctypes.CFUNCTYPE(ctypes.c_int, *kinds)(function))
        setattr(self, name, ctypes.cast(self._kept[-1], ctypes.CFUNCTYPE(ctypes.c_int)))
        getattr(self, name).argtypes = None

    def _load(self, module, image):
        module[0] = 2**41
        self.calls.append(image)
        return self.code

    def _find(self, function, module, name):
        function[0] = module + 1
        self.calls.append(name)
        return 0

    def _launch(self, *given):
        *rest, parameters, extra = given
        words = [ctypes.c_int64.from_address(parameters[at]).value for at in range(3)]
        self.calls.append((*rest, words, bool(extra)))
        return 0

    def _new_stream(self, stream, flags):
        self._streams += 1
        stream[0] = STREAM + 8 * self._streams
        return 0

    def _explain(self, code, text):
        text[0] = b"no kernel image"
        return 0


@pytest.fixture
def driver(monkeypatch):
    """Torch then believes that there is one card. Its functions keep their signatures."""
    driver = Driver()
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(card, "_card", card.Card)
    monkeypatch.setattr(
        card, "ctypes", SimpleNamespace(**vars(ctypes) | {"CDLL": lambda _: driver})
    )
    answers = {
        **dict.fromkeys(("Stream", "CUDAGraph", "synchronize"), mock.DEFAULT),
        **dict.fromkeys(("device", "graph", "stream"), contextlib.nullcontext()),
        **dict.fromkeys(("is_available", "device_count"), 1),
        "current_device": 0,
        "get_device_properties": H100,
        "current_stream": mock.Mock(spec=["wait_stream"], cuda_stream=STREAM),
        "is_current_stream_capturing": False,
    }
    for name, answer in answers.items():
        fake = mock.create_autospec(getattr(torch.cuda, name))
        fake.return_value = mock.Mock() if answer is mock.DEFAULT else answer
        monkeypatch.setattr(torch.cuda, name, fake)
    monkeypatch.setattr(torch.cuda, "ExternalStream", lambda stream_ptr, device: stream_ptr)
    monkeypatch.setattr(card, "build_of", lambda loop: SimpleNamespace(cubin=lambda sm: b"%d" % sm))
    return driver


def test_a_kernel_is_loaded_once_and_launched_on_torchs_stream(driver):
    gpu = find_device("cuda")
    assert (gpu.name, gpu.multiprocessors, gpu.memory_bytes) == ("cuda:0", 132, 80)
    gpu.load(None)
    gpu.launch(gpu.load(None), 129, np.array([5, 2**50, -1]))
    launch = (2**41 + 1, 3, 1, 1, 64, 1, 1, 0, STREAM, [5, 2**50, -1], False)
    assert driver.calls == [b"90", b"entry", launch]


def test_work_is_run_then_captured_then_replayed(driver):
    work = mock.Mock(side_effect=["eager", "captured"])
    graphed = find_device("cuda").graphed(work)
    assert [graphed() for _ in range(4)] == ["eager", "captured", "captured", "captured"]
    assert torch.cuda.CUDAGraph.return_value.replay.call_count == 3


def test_living_graphs_were_captured_on_different_streams(driver, monkeypatch):
    """Torch frees a stream's cuBLAS workspace along with any graph that was captured on it."""

    class Graph:
        def replay(self):
            pass

    streams, gpu = [], find_device("cuda")
    monkeypatch.setattr(torch.cuda, "CUDAGraph", Graph)
    monkeypatch.setattr(
        torch.cuda, "graph", lambda _, stream: contextlib.nullcontext(streams.append(stream))
    )
    graphs = [gpu.capture(int), gpu.capture(int)]
    del graphs[0]
    graphs += [gpu.capture(int), gpu.capture(int)]
    assert [stream - STREAM for stream in streams] == [8, 16, 8, 24]


def test_whatever_is_missing_is_named(driver, monkeypatch):
    def refusal(device="cuda"):
        with pytest.raises(BotyardError) as caught:
            botyard.make_batch("NanoBot-v0", device=device)
        return str(caught.value)

    driver.code = 209
    with pytest.raises(BotyardError, match="cuModuleLoadData, with error 209: no kernel image"):
        find_device("cuda").load(None)
    assert refusal("gpu") == "device must be 'cpu', 'cuda' or like 'cuda:1', not 'gpu'"
    assert refusal("cuda:1") == "there is no device 'cuda:1'; the last is 'cuda:0'"
    monkeypatch.setattr(H100, "major", 7)
    assert "compute capability 7.0, and botyard needs 7.5" in refusal()
    monkeypatch.setitem(sys.modules, "numba_cuda", None)
    assert refusal().endswith('numba_cuda, which is not installed: pip install "botyard[cuda]"')
    torch.cuda.is_available.return_value = False
    assert "needs an NVIDIA GPU and its driver" in refusal()
    monkeypatch.setattr(torch.version, "cuda", None)
    assert "a build of torch for CUDA" in refusal()
    monkeypatch.setitem(sys.modules, "torch", None)
    assert refusal().endswith('torch, which is not installed: pip install "botyard[cuda]"')


def test_a_graph_replays_gradient_steps_and_freezes_pythons_values(cuda):
    def learner():
        weight, rates = torch.ones(3, device=cuda.name, requires_grad=True), [0.1]

        def learn():
            loss = (weight * torch.arange(3.0, device=cuda.name)).unsqueeze_(0).square().sum()
            weight.detach().sub_(rates[0] * torch.autograd.grad(loss, weight)[0])
            return loss.detach()

        return learn, rates

    (plain, _), (learn, rates) = learner(), learner()
    graphed = cuda.graphed(learn)
    for turn in range(5):
        assert graphed().item() == plain().item()
        rates[0] = 0.1 if turn == 0 else 99


@pytest.mark.parametrize(
    "work",
    [
        lambda x: x.sum().item(),
        lambda x: bool(x[0]),
        lambda x: x.nonzero(),
        lambda x: x[x > 0],
        lambda x: x[[0, 1]],
        lambda x: x.numpy(),
        lambda x: x.cpu(),
        lambda x: x.tolist(),
        lambda x: x + torch.tensor(1.0),
        lambda x: x + torch.from_numpy(np.ones(3)),
    ],
)
def test_the_stand_in_refuses_what_a_graph_cannot_capture(work):
    with pytest.raises(CaptureError):
        StandIn().capture(lambda: work(torch.ones(3)))
