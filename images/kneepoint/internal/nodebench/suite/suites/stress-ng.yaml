suite: stress-ng
defaults:
  image: toolbox
  command: [stress-ng, "--{{.Argument}}", "{{.Threads}}", --timeout, "{{.Seconds}}s", --metrics-brief]
  # The fifth of the six columns is by real time. The sixth, by CPU time, would hide a node that is short of CPU.
  pattern: '\] [\w-]+ +\d+(?: +[\d.]+){3} +([\d.]+) +[\d.]+ *$'
  reject: 'stress-ng: fail:|skipping'
  metric: stressor rounds
  unit: bogo ops/s
  better: more
tests:
  - {name: stress-ng-vecmath, argument: vecmath}
  - {name: stress-ng-matrix, argument: matrix}
  - {name: stress-ng-memcpy, argument: memcpy}
  - {name: stress-ng-spawn, argument: spawn}
  - {name: stress-ng-sem, argument: sem}
  - {name: stress-ng-shm, argument: shm}
  - {name: stress-ng-crypt, argument: crypt}
  - {name: stress-ng-hsearch, argument: hsearch}
  - {name: stress-ng-tsearch, argument: tsearch}
  - {name: stress-ng-lsearch, argument: lsearch}
  - {name: stress-ng-bsearch, argument: bsearch}
  - {name: stress-ng-qsort, argument: qsort}
  - {name: stress-ng-atomic, argument: atomic}
