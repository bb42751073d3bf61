# Production.
image: {tag: 1.10}
labels: null
