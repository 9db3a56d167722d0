suite: sysbench
defaults: {image: toolbox, better: more}
tests:
  - name: sysbench-cpu
    command: [sysbench, cpu, "--threads={{.Threads}}", "--time={{.Seconds}}", run]
    pattern: 'events per second: +([\d.]+)'
    metric: prime searches
    unit: events/s
  - name: sysbench-memory
    command: [sysbench, memory, --memory-total-size=500G, "--threads={{.Threads}}", "--time={{.Seconds}}", run]
    pattern: 'MiB transferred \(([\d.]+) MiB/sec\)'
    metric: memory writes
    unit: MiB/s
  # Its 2 GiB of files go in the working folder, which is in memory.
  - name: sysbench-fileio
    prepare: [sysbench, fileio, --file-test-mode=rndwr, prepare]
    command: [sysbench, fileio, --file-test-mode=rndwr, "--threads={{.Threads}}", "--time={{.Seconds}}", run]
    pattern: 'written, MiB/s: +([\d.]+)'
    metric: random file writes
    unit: MiB/s
