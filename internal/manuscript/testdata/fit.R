# Rscript fit.R > r.txt
print(summary(lm(mpg ~ wt + hp, data = mtcars)))
print(summary(lm(mpg ~ wt + qsec, data = mtcars)))
