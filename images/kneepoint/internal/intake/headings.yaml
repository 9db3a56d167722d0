# The words by which `kneepoint analyze` understands a table's headings. To teach it another, add the word to a list.
#
# A heading is first put in lower case, with spaces between its words, pct for % and per for /.
# Each list is regular expressions with commas between them, in which <name> stands for one of the named lists.
# A pattern, which headings.go names, matches a heading by any of:
#   anywhere: the heading holds one of these, even inside a word
#   word:     the heading holds one of these as a whole word
#   only:     the heading has only these, in any order, joined or apart
lists:
  per second: per ?s(ec|econd)?
  things: req(uest)?s?, ops, quer(y|ies), iter(ation)?s?, transactions?, hits, msgs?, calls
  rate units: (k ?)?([rqt]ps|(r|<things>)( ?<per second>| s| ?sec)), <per second>
  rate fillers: rate, load, http, total, avg, average, mean, in, <things>
  offered: >-
    target(ed)?, offered, requested, intended, planned, desired, input, arrival, inject(ed|ion), configured, nominal, goal,
    expected, scheduled, set, attack
  achieved: achieved, actual, measured, observed, attained, delivered, served, real, effective, sustained, output, response, reply
  throughput: throughput, tput, thrpt

  errors: err(or)?s?, errored, fail(s|ed|ures?)?, ko, nok, not ok, unsuccessful, bad, exceptions?
  not ok: non ?(2xx|200|ok|success)( (or )?3xx)?
  bad status: '[45](xx|\d\d)'
  faults: timed? ?outs?, resets, refused, rejected, rejections, shed, cancell?ed, lost, loss, incomplete
  fault places: socket, connect(ion)?, conn, read, write, network, transport, server, client, other
  unsent: unanswered, drop(s|ped)?, unsent
  successes: success(es|ful)?, succeeded, ok, 2xx, 200, availability, passed, pass, completed, received, answered, goodput
  percent: pct, percent(age)?
  share: rate, ratio, share, fraction, frac
  count: count, cnt, num, number, n, total
  loss fillers: >-
    <things>, http, responses?, replies, status, codes?, samples, checks?, of, in, or, and, per, <percent>, <share>, <count>,
    <per second>, [rqt]ps

  statistics: >-
    t?p\d+(\.\d+)?([mu]?s)?, \d+th, pct, percent(ile)?, mean, avg, average, median, med, min, max, std, stddev, stdev, dev, peak

patterns:
  rates:
    # A heading names a rate if it has the unit of one, or is a word that needs no unit.
    Any:
      anywhere: <rate units>, rate, load, <throughput>, ^(target|offered|requested|intended|achieved|actual|measured|observed)$
    Plain: {only: '<rate units>, <rate fillers>'}
    Offered: {only: '<rate units>, <rate fillers>, <throughput>, <offered>'}
    Achieved: {only: '<rate units>, <rate fillers>, <throughput>, <achieved>'}
    SaysOffered: {anywhere: <offered>}
    SaysAchieved: {anywhere: <achieved>}
    SaysRate: {anywhere: 'rate, load'}
    HasUnit: {anywhere: '<rate units>, rate'}
    InThousands: {word: 'k ?([rqt]ps|<things>)'}
    # MayBeAchieved is wider than what is understood, and InBytes takes back a bandwidth.
    MayBeAchieved: {word: 'achieved, attained, served, delivered, goodput, <throughput>'}
    InBytes: {word: '[kmg]i? ?b(it|ps)?s?, bytes, bits, bps, tok(ens)?'}
    # Where no column has the achieved rate, these two give it.
    RequestCount:
      anywhere: ^((total|num|number of|n|http) ?)*(requests|reqs|samples|sent|request ?count)( ?(count|total|sent))?$, ^total$
    TrialLength: {anywhere: '^(test|trial|run|step|actual)?duration$'}

  losses:
    Errors: {only: '<errors>, <not ok>, <bad status>s?, <faults>, <fault places>, <unsent>, <loss fillers>'}
    Successes: {only: '<successes>, <loss fillers>'}
    SaysError: {anywhere: <errors>}
    SaysNotOK: {anywhere: <not ok>}
    SaysStatus: {anywhere: <bad status>}
    SaysFault: {anywhere: <faults>}
    SaysPlace: {anywhere: <fault places>}
    SaysUnsent: {anywhere: <unsent>}
    # k6 gives the share of checks that passed as checks.
    SaysSuccess: {anywhere: '<successes>, ^checks( (rate|pct))?$, ^(responses|replies)$'}
    SaysPercent: {anywhere: <percent>}
    SaysPerSecond: {anywhere: '(<per second>|[rqt]ps)\b, ^goodput$'}
    SaysShare: {anywhere: '<share>\b, ^http req failed$'}
    SaysCount: {word: <count>}
    # A status that may be a success, such as 201 or 3xx.
    GoodStatus: {word: '(status|http|code)?[23](xx|0\d)s?'}
    # MayBeErrors is wider than what is understood, and NotErrors takes back error bars, settings and latencies.
    MayBeErrors:
      anywhere: >-
        error, fail, timed? ?out, \be ?conn, \bepipe, unreach, deadline, exceed, violat, \b[45]\dx\b, (code|status) (0+|1)\b,
        \b(err|drop|reject|refus|except|unsucc|succe|throttl|crash|cancel|abandon|unavail|invalid|unserved|blocked|denied),
        \b(limited|overflow|discard|expired|abort|fehler)
      word: <errors>, <not ok>, (status|http|code)?<bad status>s?, <faults>, <unsent>, ok, 2xx, missed, ooms?, wrong, uptime
    NotErrors:
      word: >-
        std, standard, margin, bars?, budget, threshold, limit, allowed, cpu, latency (err|error|ok), ok latency, [mu]s, p\d+,
        avg time

  # Columns that aren't read, but may tell unlike systems apart.
  others:
    # What was measured, or how it was set up.
    System:
      word: >-
        backends?, instances?, config(uration)?, cfg, conf, systems?, sut, servers?, hosts?, machine, hardware, platform, arch,
        variant, version, build, commit, branch, release, setup, mode, profile, threads?, workers?, replicas?, nodes?, pods?,
        shards?, cores, v?cpus, vcpu, services?, app, application, target, endpoint, url, path, route, method, op, operation,
        workload, payload, batch, size, pool, protocol, proxy, framework, runtime, engine, database, db, model, region, zone,
        env, environment, cluster, type, kind, group, impl(ementation)?, algorithm, policy, strategy, tool, generator, status,
        result, outcome, phase
    # The name of either the system or just the row.
    Label: {word: 'names?, labels?, scenario, test, case, experiment, tag'}
    # The generator's settings, which often grow with the rate.
    Client: {word: 'conn(ection)?s?, vus?, users?, clients, concurrency'}
    # Serial and Date tell one trial from the next.
    Serial:
      word: >-
        trial, run, rep(eat|etition|licate)?, iter(ation)?, attempt, round, sample, try, seed, step, stage, n, no, id, index,
        idx, seq, file(name)?, log
    Date: {word: 'time, timestamp, ts, date, datetime, day, when, start(ed)?, end(ed)?, finished'}
    Prose: {word: 'notes?, comments?, remarks?, description, observations?'}
    # How a trial went, in words.
    Outcome:
      word: >-
        reasons?, alerts, restarts, bottleneck, sla, slo, within, met, meets, breach(ed)?, sustain(ed|able), stable, saturated,
        knee
    # A heading such as p50_ms, which is never a setting.
    Statistic: {only: '<statistics>, latency, lat, response, time, in, [mun]?s, sec, line, retries'}
    # What is more often measured than set, if the cells are numbers.
    Measure:
      word: >-
        <statistics>, latency, lat, time, [mun]s, sec, usage, used, util(i[sz]ation)?, busy, idle, share, ratio, per, [rqt]ps,
        watts?, power, temp, bytes, (response|content) size, rss, gc, queue, in ?flight, [123]xx, mem, memory, heap, cpu
