/** The end-to-end tests run the bundle, so it is made afresh before them. */
export default async function build() {
  await import('../../../scripts/build.js');
}
