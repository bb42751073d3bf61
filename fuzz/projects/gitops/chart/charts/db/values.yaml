exports: {shared: {mode: a}}
auth: {user: shop}
