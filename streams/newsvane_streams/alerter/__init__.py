"""Groups mentions into stories, and decides which of them alert."""
