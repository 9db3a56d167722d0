# The parameter that the study template has beyond benchmark's. It comes first on the form.
- op: add
  path: /spec/arguments/parameters/0
  value:
    name: variants
    value: ""
    description: >-
      The systems to compare, a line each and the baseline first, such as arm: {node-selector: pool=arm, price-per-hour: 0.32}.
      Each overrides any of the other parameters.
