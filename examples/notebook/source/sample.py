VALUES = [2, 4, 9]
