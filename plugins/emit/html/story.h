/* Below the first finding: where the time goes, and what a change would gain. */
#ifndef HTML_STORY_H
#define HTML_STORY_H

#include <moeflow/sdk/draft/story.h>

/* Nothing for an empty story. Its element has the id "story". */
void put_story(mf_buffer *out, const mf_story *story);

#endif
