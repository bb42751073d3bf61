variable "wiki_release" {
  type    = string
  default = "1.9"
}

variable "motd" {
  type        = string
  description = "Shown at each login"
}
