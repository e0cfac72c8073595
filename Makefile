CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Werror
COMPILE = $(CC) -std=c17 -D_GNU_SOURCE -I. $(WARNINGS) $(CFLAGS) -MMD -MP

SOURCES := $(wildcard $(addsuffix /*.c,base ir frontend opt backend driver))
OBJECTS := $(SOURCES:%.c=build/%.o)

all: $(OBJECTS)

build/%.o: %.c
	@mkdir -p $(@D)
	$(COMPILE) -c $< -o $@

-include $(OBJECTS:.o=.d)
