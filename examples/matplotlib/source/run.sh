MPLBACKEND=agg python3 plot.py
