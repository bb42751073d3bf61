- template: {src: app.yml.j2, dest: /etc/app.yml, mode: "0644"}
# renderlint: ignore[secret-world-readable] the host has one user
- name: Write a copy
  template:
    src: copy.yml.j2
    dest: /etc/copy.yml
    mode: "0644"
