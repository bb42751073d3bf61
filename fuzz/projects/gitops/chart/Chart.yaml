apiVersion: v2
name: shop
version: 1.0.0
dependencies:
  - {name: db, alias: store, condition: store.enabled, tags: [data], import-values: [shared, {child: auth, parent: a.b}]}
