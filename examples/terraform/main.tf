terraform {
  required_providers {
    hcloud = { source = "hetznercloud/hcloud" }
    local  = { source = "hashicorp/local" }
    random = { source = "hashicorp/random" }
  }
}

resource "random_password" "database" {
  length = 32
}

resource "hcloud_server" "wiki" {
  name        = "wiki"
  image       = "debian-12"
  server_type = "cx22"

  user_data = templatefile("${path.module}/templates/cloud-init.yml.tftpl", {
    built_at = timestamp()
    release  = var.wiki_release
    motd     = var.motd
  })
}

resource "local_file" "backup_settings" {
  filename = "${path.module}/out/backup.sh"

  content = <<-SCRIPT
    #!/bin/sh
    export PGHOST=${hcloud_server.wiki.ipv4_address}
    export PGPASSWORD="${random_password.database.result}"
  SCRIPT
}
