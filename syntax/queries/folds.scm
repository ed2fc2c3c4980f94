[
  (block)
  (record_body)
  (list)
  (dag)
  (code)
  (block_comment)
] @fold
