# A small service to start from: NGINX with a catalogue, and orders that need a password.
name: shop
deploy: {manifests: k8s}
target: {service: shop, port: 80}
values:
  item: {from: 1, to: 500}
  customer: {file: customers.csv, column: name}
requests:
  - {name: list, weight: 6, path: /items, expect: {status: 200, contains: '"items"'}}
  - {name: show, weight: 3, path: /items/$(item)}
  - name: order
    weight: 1
    method: POST
    path: /orders
    headers: {Authorization: Basic ZGVtbzpkZW1v}  # demo:demo
    body: '{"item": $(item), "customer": "$(customer)"}'
    expect: {status: 201}
    sla: 1s
