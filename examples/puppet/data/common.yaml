wiki::site_name: 'Ops: runbooks'
wiki::admins: [ada, grace]
