"""python fit.py > python.txt"""
import pandas as pd
import statsmodels.api as sm

loss = sm.datasets.stackloss.load_pandas()
print(sm.OLS(loss.endog, sm.add_constant(loss.exog)).fit().summary())
print()
print(pd.DataFrame({"method": ["forest", "boosting", "linear"], "precision": [0.91342, 0.88716, 0.74281], "recall": [0.85127, 0.90264, 0.69935]}).set_index("method"))
print()
print(loss.data.describe())
