resource "helm_release" "shop" {
  chart  = "${path.module}/chart"
  values = [file("envs/prod.yaml"), yamlencode({ count = 6 })]
  set    = [{ name = "image.tag", value = "3", type = "string" }]
}
