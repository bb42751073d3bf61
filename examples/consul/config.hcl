template {
  source      = "templates/upstreams.ctmpl"
  destination = "/etc/nginx/conf.d/upstreams.conf"
  command     = "systemctl reload nginx"
}

template {
  source      = "templates/payments.ctmpl"
  destination = "/etc/shop/payments.json"
  command     = "chmod 600 /etc/shop/payments.json && systemctl reload shop"
}
