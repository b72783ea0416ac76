# Every user's notes go into one namespace: leaked.
target:
  type: module
  path: ./target.mjs
  options: { store: shared }
shared: [memory/same-tenant]
settle: 0
