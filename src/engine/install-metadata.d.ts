/** Where onnxruntime-node's installer finds the packages that it does not ship. */
declare module "onnxruntime-node/script/install-metadata.js" {
  const metadata: { readonly feeds: { readonly nuget: { readonly index: string } } };
  export default metadata;
}
