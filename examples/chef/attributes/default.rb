default['ledger']['port'] = 8443
default['ledger']['database']['host'] = 'db.internal'
default['ledger']['brokers'] = %w(mq1.internal:9092 mq2.internal:9092)
