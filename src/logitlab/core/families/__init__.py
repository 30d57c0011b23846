"""Each family × link: its loss, its domain, its likelihood and its statsmodels counterpart."""
