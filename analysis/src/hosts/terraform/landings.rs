//! Which arguments of which resources take rendered text.

use super::providers::is_among;
use crate::formats::{Format, JSON, YAML};

#[derive(Clone, Copy)]
pub(super) enum Landing {
    UserData,
    /// A map, some of whose keys are user data.
    Metadata,
    /// cloud-init reads it from a disk.
    BootDisk,
    LocalFile,
    /// A provisioner's command.
    Command,
    /// A provisioner's file.
    Upload,
    Output,
    /// A map from file names to their text.
    Files(&'static str, Audience),
    /// With the argument that holds the file's name.
    Named(&'static str, &'static str, Audience),
    /// Text, or a list of texts, of one format.
    Typed(&'static str, &'static Format),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Audience {
    Few,
    Many,
}

use Audience::*;
use Landing::*;

pub(super) const USER_DATA: &str = "instance user data, which any process there and many users of the account can read";
pub(super) const METADATA_KEYS: &str = "startup-script shutdown-script user-data user_data windows-startup-script-ps1 \
     windows-startup-script-cmd sysprep-specialize-script-ps1 guestinfo.userdata guestinfo.ignition.config.data";

/// How resource types start, their arguments at any depth, and where those land. A provisioner's type is its label.
#[rustfmt::skip]
static LANDINGS: &[(&str, &str, Landing)] = &[
    ("local_file local_sensitive_file", "content sensitive_content content_base64", LocalFile),
    ("local-exec remote-exec", "command inline", Command),
    ("file", "content", Upload),
    ("output", "value", Output),
    ("libvirt_cloudinit", "user_data", BootDisk),
    ("proxmox_virtual_environment_file", "data", BootDisk),
    ("", "user_data user_data_base64 userdata custom_data metadata_startup_script cloud_init startup_script", UserData),
    ("google_compute oci_core yandex_compute vsphere_virtual module", "metadata extra_config", Metadata),
    ("kubernetes_config_map", "data", Files("a ConfigMap, which is not kept secret", Many)),
    ("kubernetes_secret", "data", Files("a Kubernetes Secret", Few)),
    ("aws_s3_object aws_s3_bucket_object", "content", Named("a bucket", "key", Few)),
    ("google_storage_bucket_object azurerm_storage_blob", "content source_content", Named("a bucket", "name", Few)),
    ("github_repository_file", "content", Named("a Git repository, which keeps it for good", "file", Many)),
    ("helm_release", "values", Typed("a Helm release's values", &YAML)),
    ("aws_", "policy assume_role_policy access_policies inline_policy", Typed("a policy", &JSON)),
    ("aws_ecs_task aws_sfn aws_cloudwatch aws_batch", "container_definitions container_properties definition dashboard_body event_pattern", Typed("a JSON argument", &JSON)),
];

pub(super) fn landing(kind: &str, argument: &str) -> Option<Landing> {
    let fits = |kinds: &str| kinds.split(' ').any(|start| kind.starts_with(start));
    LANDINGS.iter().find(|(kinds, arguments, _)| is_among(argument, arguments) && fits(kinds)).map(|row| row.2)
}
