database = chef_vault_item('ledger', 'database')

package 'ledger'

template '/etc/ledger/ledger.yml' do
  source 'ledger.yml.erb'
  owner 'ledger'
  mode '0644'
  variables(user: database['user'], password: database['password'])
  notifies :restart, 'service[ledger]'
end

template '/etc/ledger/producer.properties' do
  mode '0644'
  notifies :restart, 'service[ledger]'
end

service 'ledger' do
  action [:enable, :start]
end
