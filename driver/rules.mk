LIBRARIES += -ljansson -lexpat

EMBEDDED += notes_targets
build/embedded/notes_targets.o: driver/input/Pencil.Notes.targets

# The parts of the page that `pencil ir --format html` writes.

EMBEDDED += page_body page_style page_graph page_columns
build/embedded/page_body.o: driver/views/page/body.html
build/embedded/page_style.o: driver/views/page/style.css
build/embedded/page_graph.o: driver/views/page/graph.js
build/embedded/page_columns.o: driver/views/page/columns.js

# Those of `pencil size --format html`.

EMBEDDED += treemap_body treemap_script
build/embedded/treemap_body.o: driver/views/page/treemap.html
build/embedded/treemap_script.o: driver/views/page/treemap.js
