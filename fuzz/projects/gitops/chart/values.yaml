image: {tag: "1.9"}
store: {enabled: true}
labels: {}
