---
- name: Set up the web shop
  hosts: shop
  become: true
  gather_facts: false
  roles:
    - shop
