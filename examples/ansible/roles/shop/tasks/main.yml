---
- name: Create the configuration directory
  ansible.builtin.file:
    path: /etc/shop
    state: directory
    mode: "0755"

- name: Write the settings
  ansible.builtin.template:
    src: shop.yml.j2
    dest: /etc/shop/shop.yml
    group: shop
    mode: "0640"
  diff: false
  notify: Restart the shop

- name: Write the payment settings
  ansible.builtin.template:
    src: payments.json.j2
    dest: /etc/shop/payments.json
    group: shop
    mode: "0644"
  diff: false
  notify: Restart the shop
