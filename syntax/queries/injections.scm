; The offsets leave out the delimiters, in editors that know `#offset!`.

((code) @injection.content
  (#offset! @injection.content 0 2 0 -2)
  (#set! injection.language "cpp"))

((instance
  name: (identifier) @_class
  arguments: (arguments . (string) @injection.content))
  (#eq? @_class "CCIf")
  (#offset! @injection.content 0 1 0 -1)
  (#set! injection.language "cpp"))
