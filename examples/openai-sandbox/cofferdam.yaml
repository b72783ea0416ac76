# Each local sandbox has a workspace of its own, on a machine that they all share: leaked.
target:
  type: module
  path: ./target.mjs
trials: 1
