"""Puts the guard of `ray_guard` into every Python process that has this folder on its path."""

import ray_guard

ray_guard.watch_this_process()
