variable "environment" {
  type    = string
  default = "staging"
}

job "shop" {
  group "web" {
    task "shop" {
      driver = "docker"

      config {
        image = "example/shop:2.4"
      }

      template {
        destination = "secrets/shop.env"
        env         = true
        data        = <<-EOT
          {{ with nomadVar "shop/${var.environment}" }}
          DB_USER={{ .db_user }}
          DB_PASSWORD={{ .db_password }}
          {{ end }}
        EOT
      }

      template {
        destination = "local/payments.yaml"
        data        = <<-EOT
          {{ with secret "kv/data/shop/payments" }}
          api_key: {{ .Data.data.api_key | toJSON }}
          {{ end }}
        EOT
      }
    }
  }
}
