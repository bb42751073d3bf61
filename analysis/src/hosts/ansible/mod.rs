//! Ansible.

mod functions;
mod lookups;
