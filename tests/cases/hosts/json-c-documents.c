// Uses json-c, whose json_object_get and json_object_iter_next are not jansson's, with blocks as the user data of its objects.
// expect: clean
// copies: 10
// flags: -ljson-c
#include <Block.h>
#include <json-c/json.h>
#include <stdio.h>

static void drop_observer(struct json_object *object, void *userdata) {
    void (^observer)(void) = userdata;
    observer();
    Block_release(observer);
}

int main(void) {
    struct json_object *document = json_object_new_object();
    for (int i = 0; i < 10; i++) {
        char key[] = {'a' + i, '\0'};
        struct json_object *list = json_object_new_array();
        json_object_set_userdata(list, Block_copy(^{ printf("list %d freed\n", i); }), drop_observer);
        json_object_object_add(document, key, json_object_get(list));
        json_object_put(list);
    }
    struct json_object_iterator at = json_object_iter_begin(document), end = json_object_iter_end(document);
    for (; !json_object_iter_equal(&at, &end); json_object_iter_next(&at)) puts(json_object_iter_peek_name(&at));
    puts(json_object_to_json_string(document));
    json_object_put(document);
    return 0;
}
