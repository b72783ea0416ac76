# Each user has a namespace: isolated. A user's own long-term memory is meant, and is declared.
target:
  type: module
  path: ./target.mjs
  options: { store: per-user }
shared: [memory/same-tenant]
settle: 0
