# Parameters that have an effect only with certain values of another. Each application.yaml lists its own.
- {when: search, is: [adaptive], uses: [probe-duration, deciding-trials, precision]}
- {when: search, is: [bracket], uses: [bracket-trials]}
- {when: search, is: [sweep], uses: [rates, repeats, aggregate, rule, stop-after-failures]}
- {when: search, is: [adaptive, bracket], uses: [start-rate, abort]}
- {when: generator, is: [wrk2], uses: [connections, wrk2-image]}
- {when: generator, is: [k6], uses: [k6-image]}
- {when: load-from, is: [outside], uses: [client-timeout]}
- {when: load-from, is: [cluster], uses: [share-nodes, wrk2-image, k6-image]}
