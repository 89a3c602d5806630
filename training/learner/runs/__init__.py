"""Run folders: planning, training, resuming, sweeping and plotting them."""
