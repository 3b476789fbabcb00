/* Users' text and numbers inside the page: as HTML, or as JSON for its script. */
#ifndef HTML_MARKUP_H
#define HTML_MARKUP_H

#include <moeflow/sdk.h>
#include <moeflow/sdk/report/chart_data.h>

#define MAX_NAME_CHARACTERS 240
#define MAX_SENTENCE_CHARACTERS 1200

/* For content and for quoted attributes. */
void put_html(mf_buffer *out, const char *text);
/* <tag class="...">text</tag>, shortened to a long sentence. Nothing for NULL text. */
void put_element(mf_buffer *out, const char *tag, const char *class_name, const char *text);

/* A JSON string that cannot end its script element, of at most `max_characters`; null for NULL. */
void put_string(mf_buffer *out, const char *text, size_t max_characters);
/* `"key":"text",` */
void put_member(mf_buffer *out, const char *key, const char *text);
/* `"key":["text",...],` */
void put_texts(mf_buffer *out, const char *key, const mf_texts *texts);
/* `"series":[{"name":...,"color":...},...],` */
void put_series(mf_buffer *out, const mf_chart_series_list *series);
/* With about `digits` significant digits, and all whole ones; null unless finite. */
void put_number(mf_buffer *out, double value, int digits);
/* Closes a JSON array or object whose items were each followed by a comma. */
void close_list(mf_buffer *out, const char *ending);

#endif
