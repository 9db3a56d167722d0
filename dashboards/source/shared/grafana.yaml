# The fixed parts of Grafana's JSON. The generator merges what a dashboard's file says into these, and then the styles that
# it names. In a merge, lists are joined.

dashboard:
  # The successor of this model, schema v2, is unknown to Grafana before 12.
  schemaVersion: 42
  tags: [kneepoint]
  editable: false
  timezone: utc
  time: {to: now}
  fiscalYearStartMonth: 0
  graphTooltip: 1  # a shared crosshair
  annotations: {}
  templating:
    list:
      - type: datasource
        name: datasource
        label: Data source
        query: prometheus
        <<: &any-variable
          skipUrlSync: false
          multi: false
          includeAll: false
          allowCustomValue: true
          auto: false
          auto_min: 10s
          auto_count: 30

variable:
  <<: *any-variable
  type: query
  datasource: &prometheus {type: prometheus, uid: "${datasource}"}
  refresh: 2  # when the time range changes
  sort: 0

link: {type: link, icon: dashboard, tags: [], asDropdown: false, targetBlank: false, includeVars: false, keepTime: false}

row: {type: row, collapsed: false, panels: []}

panel:
  datasource: *prometheus
  transparent: false
  repeatDirection: h
  fieldConfig: {defaults: {noValue: not measured}, overrides: []}

# A kind of panel has a default height, and JSON for the panel and for each of its queries.
kinds:
  figure:
    height: 4
    query: &instant {datasource: *prometheus, instant: true, range: false}
    panel:
      type: stat
      options:
        reduceOptions: &last-value {calcs: [lastNotNull]}
        textMode: value_and_name
        graphMode: none
        colorMode: none
        justifyMode: auto
        orientation: auto
        wideLayout: false
        showPercentChange: false
        percentChangeColorMode: standard

  bars:
    height: 9
    query: *instant
    panel:
      type: bargauge
      fieldConfig: {defaults: {min: 0, color: &blue {mode: fixed, fixedColor: blue}}}
      options:
        reduceOptions: *last-value
        orientation: horizontal
        displayMode: basic
        valueMode: color
        namePlacement: auto
        showUnfilled: true
        sizing: auto
        minVizWidth: 8
        minVizHeight: 16
        maxVizHeight: 300
        legend: {showLegend: false, displayMode: list, placement: bottom, calcs: []}

  over-time:
    height: 9
    # The interval makes $__rate_interval at least 40 s, which holds two of a stock kubelet's readings.
    query: {datasource: *prometheus, instant: false, range: true, interval: 10s}
    panel:
      type: timeseries
      fieldConfig: {defaults: {min: 0, custom: {}}}
      options: &chart
        legend: {showLegend: true, displayMode: list, placement: bottom, calcs: []}
        tooltip: {mode: multi, sort: desc}

  # A trend panel takes one frame, whose first number field is x and must ascend. So the curves are one query, which is
  # pivoted into columns. The last two transformations remove the placeholder that stands in for an empty answer.
  against-rate:
    height: 9
    query: &as-table {<<: *instant, format: table}
    panel:
      type: trend
      options: *chart
      transformations:
        - {id: groupingToMatrix, options: {rowField: rate, columnField: curve, valueField: Value, emptyValue: "null"}}
        - {id: convertFieldType, options: {conversions: [{targetField: &x 'rate\curve', destinationType: number}]}}
        - {id: sortBy, options: {sort: [{field: *x}]}}
        - {id: filterByValue, options: {type: exclude, match: any, filters: [{fieldName: *x, config: {id: isNull, options: {}}}]}}
        - {id: organize, options: {excludeByName: {(placeholder): true}, indexByName: {}, renameByName: {}}}
      fieldConfig:
        defaults: {custom: {drawStyle: line, showPoints: always, pointSize: 7, spanNulls: true}}
        overrides:
          - matcher: {id: byName, options: *x}
            properties:
              - {id: displayName, value: Offered rate}
              - {id: unit, value: ops}
              - {id: custom.scaleDistribution, value: {type: linear}}

  table:
    height: 9
    query: *as-table
    panel:
      type: table
      transformations: [{id: merge, options: {}}]
      options:
        frameIndex: 0
        showHeader: true
        showTypeIcons: false
        cellHeight: sm
        footer: {show: false, reducer: null, countRows: false}
      fieldConfig:
        defaults: {unit: none, custom: {align: auto, inspect: false}}
        overrides:
          # A name such as 12e45 is not a number.
          - {matcher: {id: byType, options: string}, properties: [{id: unit, value: string}, {id: noValue, value: "-"}]}

styles:
  # For dashboards.
  refreshing: {refresh: 30s}
  run-annotations:
    annotations:
      list:
        # Grafana is given its annotations when the run ends, so these mark the trials until then.
        - <<: &shown {enable: true, hide: false, builtIn: 0}
          name: Trial starts
          iconColor: blue
          datasource: *prometheus
          expr: >-
            1000 * kneepoint_trial_start_timestamp_seconds{run="$run"} @ $scraped
            * on (trial) group_left (verdict) kneepoint_trial_info{run="$run"} @ $scraped
          useValueForTime: true
          step: 1m
          titleFormat: "Trial {{trial}}: {{rate}}/s, {{verdict}}"
        - <<: *shown
          name: Trials
          iconColor: blue
          datasource: &grafana {type: grafana, uid: "-- Grafana --"}
          target: {type: tags, tags: [kneepoint, "run:$run", "kind:trial"], matchAny: false, limit: 1000}
        - <<: *shown
          name: Knee
          iconColor: purple
          datasource: *grafana
          target: {type: tags, tags: [kneepoint, "run:$run", "kind:knee"], matchAny: false, limit: 1000}
        - <<: *shown
          name: Alerts
          iconColor: red
          datasource: *prometheus
          expr: ALERTS{alertname=~"Kneepoint.+", alertstate="firing", run="$run"}
          step: 10s
          titleFormat: "{{alertname}}"

  # For variables. A hidden value in a copied URL would outlive the run that it was found for.
  hidden: {hide: 2, skipUrlSync: true}
  all-at-first: {multi: true, includeAll: true, current: {text: All, value: $__all}}
  zero-at-first: {current: {text: "0", value: "0"}}

  # For links.
  same-run: {includeVars: true, keepTime: true}
  external: {icon: external link, targetBlank: true}

  # For panels.
  whole-numbers: {fieldConfig: {defaults: {decimals: 0}}}
  legend-only: {options: {textMode: name}}
  from-zero: {fieldConfig: {defaults: {custom: {axisSoftMin: 0}}}}
  up-to-one: {fieldConfig: {defaults: {custom: {axisSoftMax: 1}}}}
  logarithmic: {fieldConfig: {defaults: {custom: {scaleDistribution: {type: log, log: 10}}}}}
  verdicts-and-knee:
    fieldConfig:
      overrides:
        - matcher: {id: byName, options: pass}
          properties: [{id: color, value: {mode: fixed, fixedColor: green}}]
        - matcher: {id: byName, options: fail}
          properties:
            - {id: color, value: {mode: fixed, fixedColor: red}}
            - &dots {id: custom.drawStyle, value: points}
            - {id: custom.pointSize, value: 8}
        - matcher: {id: byName, options: SLA}
          properties:
            - {id: color, value: {mode: fixed, fixedColor: orange}}
            - &no-dots {id: custom.showPoints, value: never}
            - &dashed {id: custom.lineStyle, value: {fill: dash, dash: [10, 10]}}
        - matcher: {id: byRegexp, options: /^knee.*/}
          properties: [{id: color, value: {mode: fixed, fixedColor: purple}}, *dots, {id: custom.pointSize, value: 16}]
  offered-dashed:
    fieldConfig:
      overrides:
        - matcher: {id: byName, options: offered}
          properties: [{id: color, value: {mode: fixed, fixedColor: gray}}, *no-dots, *dashed]
        - matcher: {id: byName, options: achieved}
          properties: [{id: color, value: *blue}]
  link-each-run:
    fieldConfig:
      overrides:
        - matcher: {id: byName, options: Run}
          properties:
            - id: links
              value:
                - title: Open this run
                  url: /d/kneepoint-run?${datasource:queryparam}&${__url_time_range}&var-run=${__value.raw}
  narrow-run-column:
    fieldConfig: {overrides: [{matcher: {id: byName, options: Run}, properties: [{id: custom.width, value: 300}]}]}
