---
- name: Restart the shop
  ansible.builtin.service:
    name: shop
    state: restarted
