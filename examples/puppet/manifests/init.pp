# Runs a team wiki.
class wiki (
  String            $site_name,
  Array[String]     $admins,
  Sensitive[String] $db_password,
  Stdlib::Port      $port = 8080,
) {
  file { '/etc/wiki/wiki.yml':
    mode    => '0644',
    content => epp('wiki/wiki.yml.epp'),
    notify  => Service['wiki'],
  }

  file { '/etc/wiki/backup.cnf':
    mode      => '0600',
    show_diff => false,
    content   => template('wiki/backup.cnf.erb'),
    notify    => Service['wiki'],
  }

  service { 'wiki':
    ensure => running,
  }
}
