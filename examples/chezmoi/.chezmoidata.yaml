git:
  name: Robin Example
  email: robin@example.org
packages:
  fd: stable
  jq: stable
  ripgrep: stable
