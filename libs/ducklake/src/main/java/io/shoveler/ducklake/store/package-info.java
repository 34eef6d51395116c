/** Storage of a lake's files in a local directory or in S3. */
@NullMarked
package io.shoveler.ducklake.store;

import org.jspecify.annotations.NullMarked;
