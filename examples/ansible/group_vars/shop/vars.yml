---
shop_db_host: db.example.net
shop_db_password: "{{ vault_shop_db_password }}"
shop_payment_token: "{{ vault_shop_payment_token }}"
