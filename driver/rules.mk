LIBRARIES += -ljansson -lxml2
LANGUAGE += $(patsubst -I%,-isystem %,$(shell xml2-config --cflags 2>/dev/null))

EMBEDDED += notes_targets
build/embedded/notes_targets.o: driver/input/Pencil.Notes.targets

# The pages of `pencil ir` and `pencil size`. Each is a head with its styles, then the data, then one script.

VIEWS := driver/views
PAGE_SCRIPTS := sheet long-list finder selection source columns trail graph-layout graph panes page

EMBEDDED += page_head page_script treemap_head treemap_script
build/embedded/page_head.o: build/views/page.html
build/embedded/page_script.o: build/views/page.js
build/embedded/treemap_head.o: build/views/treemap.html
build/embedded/treemap_script.o: build/views/treemap.js

build/views/%.html: $(VIEWS)/web/start.html $(VIEWS)/web/theme.css $(VIEWS)/%/style.css $(VIEWS)/%/body.html
	@mkdir -p $(@D)
	$(call step,join)
	{ cat $<; echo '<style>'; cat $(filter %.css,$^); echo '</style>'; cat $(lastword $^); } > $@

build/views/page.js: $(VIEWS)/web/common.js $(PAGE_SCRIPTS:%=$(VIEWS)/page/%.js)
build/views/treemap.js: $(VIEWS)/web/common.js $(VIEWS)/treemap/treemap.js
build/views/page.js build/views/treemap.js:
	@mkdir -p $(@D)
	$(call step,join)
	cat $^ > $@
