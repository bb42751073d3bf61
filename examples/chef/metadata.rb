name 'ledger'
description 'Installs and configures the ledger service'
version '1.4.0'
chef_version '>= 17'
