/** Retry policies and the queue between a producer thread and a consumer thread. */
@NullMarked
package io.shoveler.core.concurrent;

import org.jspecify.annotations.NullMarked;
