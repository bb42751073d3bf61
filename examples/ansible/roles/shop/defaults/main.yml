---
shop_port: 8080
shop_db_host: localhost
shop_sandbox: false
shop_caches: "{{ groups['caches'] | difference(groups['draining']) }}"
