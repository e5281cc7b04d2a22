"""What the commands `backtest`, `why` and `mute` do."""
