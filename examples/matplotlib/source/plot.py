import matplotlib.pyplot as plt

# Text stays text and uses the standard fonts, which keeps the files small.
plt.rcParams.update({"svg.fonttype": "none", "pdf.use14corefonts": True})
figure, axes = plt.subplots(figsize=(3, 2))
axes.plot([1, 2, 3], [0.71, 0.92, 0.95], marker="o")
axes.set(xticks=[1, 2, 3], yticks=[0.7, 1.0])
figure.savefig("out/accuracy.svg")
figure.savefig("out/accuracy.pdf")
