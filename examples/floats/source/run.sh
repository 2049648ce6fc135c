python3 decay.py
